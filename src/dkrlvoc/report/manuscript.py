"""Files for a manuscript: each figure as SVG and PNG, and tables for LaTeX."""

from collections.abc import Iterable
from pathlib import Path

from dkrlvoc.files import file_name, write_text
from dkrlvoc.report.blocks import Block, Figure, Table
from dkrlvoc.report.drawing import raster, svg
from dkrlvoc.report.drawing.shapes import Label, Panel, placed, shortened

# Labels such as Aβ+ or ≥65 would stop pdfLaTeX, which knows these signs only in formulas.
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
_SIGNS = dict(
    zip("αβγδεζηθικλμνξπρστφχψωΔΣΩ≤≥≠≈", f"{_GREEK} Delta Sigma Omega leq geq neq approx".split(), strict=True)
)
_ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "†": r"\dag{}", "–": "--", "−": "$-$", "\n": " "}
    | {sign: f"$\\{name}$" for sign, name in _SIGNS.items()}
    # At the start of a row, these would be read as options of the line break before it.
    | {"[": "{[}", "*": "{*}"}
)


def _line(texts: Iterable[str]) -> str:
    return " & ".join(text.translate(_ESCAPES) for text in texts) + r" \\"


def latex(table: Table) -> str:
    alignment = "l" * table.word_columns + "r" * (len(table.columns) - table.word_columns)
    rows = []
    for index, row in enumerate(table.cells):
        if index in table.strong_rows:
            rows.append(r"\midrule")
        rows.append(_line(cell.text for cell in row))
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{table.full_caption.translate(_ESCAPES)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _line(table.columns),
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def write_files(blocks: Iterable[Block], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for block in blocks:
        if isinstance(block, Table) and block.name:
            write_text(folder / f"{file_name(block.name)}.tex", latex(block))
        elif isinstance(block, Figure):
            title = Label((4, 20), shortened(block.title, int(block.width / 6.6)), size=13, bold=True)
            places = placed([Panel(block.width, 32, [title]), *block.panels], block.width)
            write_text(folder / f"{file_name(block.name)}.svg", svg.document(places))
            raster.rendered(places).save(folder / f"{file_name(block.name)}.png", compress_level=1)
