"""The Python reference: a page for each public module, from its signatures and docstrings.

The source is parsed and never imported, as some modules need PyTorch, Numba or Taichi.
"""

import ast
import copy
import textwrap
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from sphinx.ext.napoleon import Config
from sphinx.ext.napoleon.docstring import NumpyDocstring

Documented = ast.Module | ast.ClassDef | ast.FunctionDef
NAPOLEON = Config(napoleon_use_param=False)


@cache
def parsed(path: Path) -> ast.Module:
    return ast.parse(path.read_text())


def definition(path: Path, name: str) -> tuple[Path, ast.ClassDef | ast.FunctionDef] | None:
    """Follows the package's own imports to the class or function of this name, if it is one."""
    for node in parsed(path).body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name == name:
            return path, node
        if isinstance(node, ast.ImportFrom) and node.level == 1 and node.module:
            for alias in node.names:
                if (alias.asname or alias.name) == name:
                    return definition(path.with_name(f"{node.module}.py"), alias.name)
    return None


def members(path: Path, node: ast.ClassDef) -> Iterator[ast.stmt]:
    """The statements of a class, after those of its bases in the package."""
    for base in node.bases:
        found = definition(path, ast.unparse(base))
        if found and isinstance(found[1], ast.ClassDef):
            yield from members(found[0], found[1])
    yield from node.body


def text_of(node: Documented) -> str:
    return str(NumpyDocstring(ast.get_docstring(node) or "", NAPOLEON))


def parameters(function: ast.FunctionDef) -> str:
    """Without `self`, and without the annotations, most of which are private aliases."""
    arguments = copy.deepcopy(function.args)
    arguments.args = [each for each in arguments.args if each.arg != "self"]
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    return f"({ast.unparse(arguments)})"


def directive(kind: str, signature: str, body: str = "") -> str:
    return f".. py:{kind}:: {signature}\n\n{textwrap.indent(body, '   ')}\n"


def class_entry(path: Path, node: ast.ClassDef) -> str:
    body = list(members(path, node))
    functions = {each.name: each for each in body if isinstance(each, ast.FunctionDef)}
    fields = [
        ast.unparse(each.target) + (f"={ast.unparse(each.value)}" if each.value else "")
        for each in node.body
        if isinstance(each, ast.AnnAssign) and not ast.unparse(each.target).startswith("_")
    ]
    signature = parameters(functions["__init__"]) if "__init__" in functions else ""
    methods, properties = [], []
    for name, function in functions.items():
        if name.startswith("_") and name != "__call__":
            continue
        if any("property" in ast.unparse(each) for each in function.decorator_list):
            properties.append(directive("property", name, text_of(function)))
        else:
            methods.append(directive("method", name + parameters(function), text_of(function)))
    text = "\n".join([text_of(node), "", *methods, *properties])
    return directive("class", node.name + (signature or f"({', '.join(fields)})"), text)


def entry(path: Path, name: str) -> str:
    match definition(path, name):
        case (source, ast.ClassDef() as node):
            return class_entry(source, node)
        case (_, ast.FunctionDef() as function):
            return directive("function", name + parameters(function), text_of(function))
    return directive("data", name)


def page(path: Path, module: str) -> str:
    exported: list[str] = next(
        ast.literal_eval(node.value)
        for node in parsed(path).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__"
    )
    exported.sort(key=lambda name: (name != "Texture", name.isupper()))  # constants come last
    head = f"{module}\n{'=' * len(module)}\n\n.. py:module:: {module}\n\n{text_of(parsed(path))}\n"
    return "\n".join([head, *(entry(path, name) for name in exported)])


def pages(root: Path) -> dict[str, str]:
    package = root / "python/anytex"
    modules = {"anytex": package / "__init__.py"}
    modules |= {f"anytex.{path.stem}": path for path in sorted(package.glob("[a-z]*.py"))}
    return {f"python/{name}.rst": page(path, name) for name, path in modules.items()}
