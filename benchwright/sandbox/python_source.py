"""The Python program in a reply: its last version, without examples of its use."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign)
_DEFINED = re.compile(r"^(?:(?:async )?def|class) (\w+)", re.M)
# A line at the margin that is code, and not a sentence.
_CODE_LINE = re.compile(
    r"(?:async )?def \w+|class \w+[(:]"
    r"|import [\w.]+(?: as \w+)?(?:, ?[\w.]+(?: as \w+)?)* *(?:[#;]|$)"
    r"|from [\w.]+ import |@\w|[)\]}]|['\"]{3}|[A-Za-z_][\w.]*\(|(?:return|assert|raise) "
    r"|[A-Za-z_][\w.]*(?:\[.*\]|(?:, \w+)+|: [\w.]+(?:\[.*\])?)? ?[-+*/|]?= ?[^=]"
    r"|(?:if|elif|else|for|while|with|try|except|finally)\b.*: *(?:#.*)?$"
)
_EXAMPLE = re.compile(r"#.*(?:example|usage|\btest|\bdemo|示例|例子|用法|测试)", re.IGNORECASE)
_RUNS_AS_SCRIPT = re.compile(r"runpy|subprocess|solution\.py|reload")
# More than this is no program that a model wrote for a question.
_LONGEST = 200_000
_MOST_BLOCKS = 40


@dataclass
class _Block:
    code: str
    # None if it is not valid Python.
    statements: list[ast.stmt] | None

    @property
    def defined(self) -> set[str]:
        """Its functions and classes, other than those that it only outlines."""
        if self.statements is None:
            return set(_DEFINED.findall(self.code))
        definitions = [each for each in self.statements if _is_definition(each)]
        return {name for each in definitions if not _is_stub(each) for name in _bound(each)}

    @property
    def bound(self) -> set[str]:
        return self.defined.union(*map(_bound, self.statements or []))

    @property
    def is_imports(self) -> bool:
        return bool(self.statements) and all(isinstance(s, _IMPORTS) for s in self.statements or [])

    @property
    def is_example(self) -> bool:
        """Whether it defines nothing, and runs something."""
        settings = (*_IMPORTS, *_ASSIGNMENTS)
        return not self.defined and not all(isinstance(s, settings) for s in self.statements or [])


def unfenced(text: str) -> list[tuple[int, str]]:
    """The runs of lines that are code, each with where it starts."""
    # A definition may be in backticks, or on the line of the words that introduce it.
    text = re.sub(r"`(def [^`]+: *[^`\s][^`]*)` ?", r"\n\1\n", text)
    text = re.sub(r"^(\w[^\n#=\"(]*[!:：]) (?=def \w+\()", r"\1\n", text, flags=re.MULTILINE)
    runs: list[tuple[int, str]] = []
    lines: list[str] = []
    start = position = 0
    in_string = continued = False
    for line in [*text.splitlines(keepends=True), "The end."]:
        is_code = line.startswith((" ", "\t")) or _CODE_LINE.match(line)
        is_blank = not line.strip() or line.startswith("#")
        if in_string or (is_code and line.strip()) or (lines and (is_blank or continued)):
            if not lines:
                start = position
            lines.append(line)
            if len(re.findall("\"\"\"|'''", line)) % 2:
                in_string = not in_string
            continued = line.rstrip().endswith((",", "(", "[", "{", "\\"))
        elif lines:
            runs.append((start, "".join(lines)))
            lines = []
        position += len(line)
    if lines:
        runs.append((start, "".join(lines[:-1])))
    return runs


def assemble(blocks: Sequence[str], tests: str, question: str) -> list[str]:
    """The parts of the one program that the blocks make up. The tests only say what it must name.

    `question` is the question's own code. If that ends on a function with no body, the reply may
    give the body alone, and may use what stands before it.
    """
    opening = _opening(question)
    read: list[_Block] = []
    for code in blocks[-_MOST_BLOCKS:]:
        block = _completed(code, opening, read) or _read(textwrap.dedent(code))
        if not _add_methods(block, read):
            read.append(block)
    parts = _needed(read, tests)
    if not parts:
        runnable = [block for block in read if block.defined or block.statements]
        defining = [block for block in runnable if block.defined]
        parts = [block.code for block in (defining or runnable)[:1]]
    if not parts or not opening:
        return parts
    # Python takes these only at the very start.
    future = re.compile(r"^from __future__ import .*\n?", re.M)
    parts = [opening, *parts]
    return [*future.findall("\n".join(parts)), *(future.sub("", part) for part in parts)]


def _read(code: str) -> _Block:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _Block(code, ast.parse(code).body if len(code) <= _LONGEST else None)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return _Block(code, None)


def _opening(question: str) -> str:
    """The question's code, if it ends on a function that has yet to be written."""
    code = textwrap.dedent(question).rstrip()
    if code.endswith(":"):
        code += "\n    pass"
    statements = _read(code).statements
    if statements and isinstance(statements[-1], _FUNCTIONS) and _is_stub(statements[-1]):
        return f"{code}\n"
    return ""


def _completed(code: str, opening: str, earlier: list[_Block]) -> _Block | None:
    """The function that the question opens, if the code is its body."""
    statements = _read(opening).statements
    stub = statements[-1] if statements else None
    if not isinstance(stub, _FUNCTIONS):
        return None
    if re.search(rf"\bdef {stub.name}\b", code):
        return None
    header = "\n".join(opening.splitlines()[_first_line(stub) : stub.body[0].lineno - 1])
    if not header:
        return None
    code = code.strip("\n")
    bodies = [code]
    if not code[:1].isspace():
        # The first line may have lost its indent when the reply was stripped.
        bodies = [textwrap.indent(code, "    "), f"    {code}"]
    parameters = {each.arg for each in ast.walk(stub.args) if isinstance(each, ast.arg)}
    is_written = any(stub.name in block.defined for block in earlier)
    for body in bodies:
        block = _read(f"{header}\n{body}\n")
        function = block.statements[0] if block.statements else None
        if not isinstance(function, _FUNCTIONS):
            continue
        own = [each for each in function.body if not isinstance(each, _DEFINITIONS)]
        nodes = [node for each in own for node in ast.walk(each)]
        returns = any(isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) for node in nodes)
        used = {node.id for node in nodes if isinstance(node, ast.Name)}
        if returns or (used & parameters and stub.name not in used and not is_written):
            return block
    return None


def _add_methods(block: _Block, earlier: list[_Block]) -> bool:
    """If the block has only methods, put them at the end of the class before it."""
    functions = [each for each in block.statements or [] if isinstance(each, _FUNCTIONS)]
    if not functions or len(functions) != len(block.statements or []):
        return False
    if not any(arg.arg == "self" for each in functions for arg in each.args.args[:1]):
        return False
    for at, host in reversed(list(enumerate(earlier))):
        if classes := [each for each in host.statements or [] if isinstance(each, ast.ClassDef)]:
            owners = [
                each for each in classes if any(functions[0].name in _bound(m) for m in each.body)
            ]
            owner = (owners or classes)[-1]
            lines = host.code.splitlines()
            indent = " " * owner.body[0].col_offset
            lines.insert(owner.end_lineno or 0, textwrap.indent(block.code, indent))
            earlier[at] = _read("\n".join(lines) + "\n")
            return True
    return False


def _needed(blocks: list[_Block], tests: str) -> list[str]:
    """The blocks that give what the tests name, and what those name in turn."""
    defined = {name for block in blocks for name in block.defined}
    wanted = defined & set(re.findall(r"\w+", tests)) - set(_DEFINED.findall(tests))
    wanted |= _free(_read(tests).statements or [])
    sources = {name: _source_of(name, blocks) for block in blocks for name in block.bound}
    taken: dict[int, list[ast.stmt]] = {}
    done: set[str] = set()
    while due := wanted & sources.keys() - done:
        name = min(due)
        done.add(name)
        at = sources[name]
        block = blocks[at]
        statements = block.statements or []
        if block.is_example or any(sources[each] != at for each in block.defined):
            # Of a first try, only what its correction still relies on.
            statements = [each for each in statements if name in _bound(each)]
        elif not _RUNS_AS_SCRIPT.search(tests):
            statements = _without_example(block, wanted)
        taken.setdefault(at, []).extend(statements)
        wanted |= _free(statements)
    if not any(blocks[at].defined or not blocks[at].is_imports for at in taken):
        return []
    # What "import *" binds cannot be known.
    stars = [
        ast.unparse(each)
        for block in blocks[: min(at for at in taken if not blocks[at].is_imports)]
        for each in block.statements or []
        if isinstance(each, ast.ImportFrom) and each.names[0].name == "*"
    ]
    order = sorted(taken, key=lambda at: (not blocks[at].is_imports, at))
    return stars + [_code_of(blocks[at], taken[at]) for at in order]


def _without_example(block: _Block, wanted: set[str]) -> list[ast.stmt]:
    """Its statements, less those at the end that only show the code at work."""
    statements = block.statements or []
    lines = block.code.split("\n")
    start = len(statements)
    for at in reversed(range(1, len(statements))):
        statement = statements[at]
        needed = wanted | _free(statements[:at])
        if isinstance(statement, _DEFINITIONS + _IMPORTS) or _bound(statement) & needed:
            break
        comments = "\n".join(lines[statements[at - 1].end_lineno : statement.lineno - 1])
        prints = lines[statement.lineno - 1].startswith(("print(", "assert "))
        keeps_result = isinstance(statement, ast.Assign) and _bound(statement)
        if prints or _EXAMPLE.search(comments) or (keeps_result and _free([statement]) & wanted):
            start = at
    return statements[:start]


def _source_of(name: str, blocks: list[_Block]) -> int:
    """The last block that defines it, or else sets it. An example comes last of all."""
    places = [at for at, block in enumerate(blocks) if name in block.bound]
    defining = [at for at in places if name in blocks[at].defined]
    setting = [at for at in places if not blocks[at].is_example]
    return (defining or setting or places[:1])[-1]


def _code_of(block: _Block, taken: list[ast.stmt]) -> str:
    statements = block.statements or []
    if all(each in taken for each in statements):
        return block.code
    lines = block.code.split("\n")
    kept = [each for each in statements if each in taken]
    return "\n".join(line for each in kept for line in lines[_first_line(each) : each.end_lineno])


def _first_line(statement: ast.stmt) -> int:
    """From 0, and with its decorators."""
    return min(each.lineno for each in [statement, *getattr(statement, "decorator_list", [])]) - 1


def _is_definition(statement: ast.stmt) -> bool:
    is_lambda = isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda)
    return is_lambda or isinstance(statement, _DEFINITIONS)


def _is_stub(statement: ast.stmt) -> bool:
    """A function with nothing in it but a docstring, `pass` or `...`."""
    if not isinstance(statement, _FUNCTIONS):
        return False
    return all(
        isinstance(each, ast.Pass)
        or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        or (isinstance(each, ast.Raise) and "NotImplemented" in ast.unparse(each))
        for each in statement.body
    )


def _bound(statement: ast.AST) -> set[str]:
    """The names that a statement at the top of a module gives a value."""
    if isinstance(statement, _DEFINITIONS):
        return {statement.name}
    return set(_names_set_in(statement))


def _names_set_in(statement: ast.AST) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            yield (node.asname or node.name).partition(".")[0]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, _DEFINITIONS) and node is not statement:
            yield node.name


def _free(statements: Sequence[ast.stmt]) -> set[str]:
    """The names that they use, and that are not local to them."""
    free = set()
    for statement in statements:
        nodes = list(ast.walk(statement))
        used = {node.id for node in nodes if isinstance(node, ast.Name)}
        if isinstance(statement, ast.ClassDef):
            # A method's name is not in scope inside the methods.
            used = _free(statement.body) | used - set(_names_set_in(statement))
        else:
            used -= set(_names_set_in(statement))
        free |= used
        free.update(name for node in nodes if isinstance(node, ast.Global) for name in node.names)
    return free
