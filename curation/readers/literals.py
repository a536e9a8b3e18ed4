"""Lists and objects that a table holds as text in a cell."""

import ast
import re
import warnings
from typing import Any

from curation.readers.json_rows import decode

_MAX_CHARACTERS = 200_000
_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")
# NumPy prints an array with no commas, which Python would read as one long string.
_WITHOUT_COMMAS = re.compile(rf"\[\s*+(?:(?:{_STRING.pattern})\s++)++(?:{_STRING.pattern})\s*+\]")


def structure_of(cell: Any) -> Any:
    """The list or object that the cell spells, in JSON or as pandas writes it; else the cell."""
    if not isinstance(cell, str) or not cell.lstrip().startswith(("[", "{")):
        return cell
    text = cell.strip()
    decoded = decode(text)
    if decoded is not None:
        return decoded
    if len(text) > _MAX_CHARACTERS:
        return cell
    if _WITHOUT_COMMAS.fullmatch(text):
        text = f"[{', '.join(_STRING.findall(text))}]"
    tree = parse_python(text, "eval")
    if not isinstance(tree, ast.Expression):
        return cell
    try:
        return _value_of(tree.body)
    except (ValueError, TypeError, RecursionError):
        return cell


def parse_python(source: str, mode: str = "exec") -> ast.AST | None:
    """None if it is not Python. Nothing is run."""
    with warnings.catch_warnings():
        # Such as those about a backslash in TeX.
        warnings.simplefilter("ignore")
        try:
            return ast.parse(source, mode=mode)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def _value_of(node: ast.expr | None) -> Any:
    """With numbers as text, as the JSON reader gives them."""
    match node:
        case ast.List(elts=entries) | ast.Call(func=ast.Name("array"), args=[ast.List(entries)]):
            return [_value_of(entry) for entry in entries]
        case ast.Dict(keys=keys, values=values):
            return {_value_of(k): _value_of(v) for k, v in zip(keys, values, strict=True)}
        case ast.Constant(value=str() | bool() | None as value):
            return value
        case ast.Constant(value=int() | float()) | ast.UnaryOp(operand=ast.Constant()):
            return str(ast.literal_eval(node))
    raise ValueError("not a literal")
