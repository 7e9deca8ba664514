import pytest


@pytest.fixture
def page(site, request):
    """Writes a page of one call, in a site that has the samples in the test module's `SAMPLES`."""
    site.add_kernels(*request.module.SAMPLES)

    def write(call):
        site.write("index.md", f"# Page\n\n{{{{ {call} }}}}\n")
        return site

    return write
