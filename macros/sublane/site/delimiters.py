"""What opens and closes a Jinja tag on this site, which the `j2_*` options can change."""

from typing import NamedTuple, Self

import jinja2


class Delimiters(NamedTuple):
    """Each field is an opening and a closing."""

    variable: tuple[str, str]
    block: tuple[str, str]
    comment: tuple[str, str]

    @classmethod
    def of(cls, environment: jinja2.Environment) -> Self:
        return cls(
            (environment.variable_start_string, environment.variable_end_string),
            (environment.block_start_string, environment.block_end_string),
            (environment.comment_start_string, environment.comment_end_string),
        )

    def occur_in(self, text: str) -> bool:
        """Whether a text opens a tag, in code or outside it. If not, Jinja would leave it alone."""
        # One character is found much faster than two.
        return any(opening[:1] in text and opening in text for opening, _ in self)
