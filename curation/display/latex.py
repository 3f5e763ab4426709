"""The results as a table to paste into a paper."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

from curation.display.scores import Rate, Score

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    # At the start of a line these would be read as options of the line break before.
    | {"[": "{[}", "*": "{*}"}
)


def results_table(scores: Iterable[tuple[str, Score]]) -> str:
    """Needs the booktabs package."""
    lines = [_line(name, score) for name, score in scores]
    heading = r"Model & Rows & Resolved, \% [95\% CI] & Regressed, \% [95\% CI] \\"
    opening = [r"\begin{tabular}{lrrr}", r"\toprule", heading, r"\midrule"]
    return "\n".join([*opening, *lines, r"\bottomrule", r"\end{tabular}"])


def _line(name: str, score: Score) -> str:
    label, rates = _as_text(name), f"{_rate(score.resolved)} & {_rate(score.regressed)}"
    if score.samples > 1:
        label += f" (mean of {score.samples})"
    if score.why_unrated:
        rates = rf"\multicolumn{{2}}{{c}}{{{score.why_unrated}}}"
    elif score.retriable:
        label += f" ({score.retriable:,} not graded)"
    return rf"{label} & {score.resolved.rows} & {rates} \\"


def _as_text(name: str) -> str:
    return " ".join(name.split()).translate(_ESCAPES)


def _rate(rate: Rate) -> str:
    return f"{_rounded(rate.percent)} [{_rounded(rate.low)}, {_rounded(rate.high)}]"


def _rounded(percent: float) -> Decimal:
    """As on the page, where 6.25 is 6.3."""
    return Decimal(str(percent)).quantize(Decimal("0.1"), ROUND_HALF_UP)
