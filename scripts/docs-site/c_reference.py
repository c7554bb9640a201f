"""The C reference: a page for each public header, from its declarations and comments.

A comment documents the declarations under it, up to the next blank line or comment. One of the form
`---- Title: text ----` starts a section. Structs and enums are shown as they are written.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

# The headers' own machinery, which is no part of the interface.
PRIVATE = {"ATX_API", "ATX_CALL", "ATX_KEEPS_ORDER", "ATX_ONLY_A_SURFACE"}
COMMENT = r"/\*.*?\*/"
TOKEN = re.compile(rf"{COMMENT}|[{{}};]", re.S)


@dataclass
class Declaration:
    kind: str  # a directive of Sphinx's C domain, or "" for one that is only listed
    name: str = ""
    signature: str = ""
    listing: str = ""


@dataclass
class Group:
    comment: str = ""
    declarations: list[Declaration] = field(default_factory=list)


def statement_end(text: str) -> int:
    """Where the declaration, or the function's body, at the start of `text` ends."""
    depth = 0
    for token in TOKEN.finditer(text):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        ends_body = token[0] == "}" and not text.startswith(("typedef", "enum", "struct"))
        if depth == 0 and (token[0] == ";" or ends_body):
            return token.end()
    raise ValueError(f"this declaration does not end: {text[:80]}")


def pieces(text: str) -> Iterator[str]:
    """Each comment, directive and declaration in turn, and "" for a blank line."""
    text = re.sub(r"#ifdef __cplusplus\n(extern \"C\" \{|\})\n#endif\n", "", text)
    while text.strip():
        if re.match(r"[ ]*\n[ ]*\n", text):
            yield ""
        text = text.lstrip()
        simple = re.match(rf"{COMMENT}|#(?:\\\n|[^\n])*", text, re.S)
        end = simple.end() if simple else statement_end(text)
        yield text[:end]
        text = text[end:]


def declaration_of(code: str) -> Declaration | None:
    if code.startswith("#"):
        macro = re.match(r"#define (\w+)(\(.*?\))?\s+\S", code)
        if not macro:
            return None
        is_constant = re.fullmatch(r"#define \w+ \(?-?\d+\)?", code)
        signature = macro[1] + (macro[2] or "")
        return Declaration("macro", macro[1], signature, code if is_constant else "")
    bare = " ".join(re.sub(COMMENT, "", code, flags=re.S).split())
    if function := re.match(r"ATX_(?:API|CALL|FN) (.*?(\w+)\(.*?\))(?:;| \{)", bare):
        return Declaration("function", function[2], function[1])
    if named := re.fullmatch(r"typedef (?:struct .*\}|struct \w+) (\w+);", bare):
        return Declaration("struct", named[1], named[1], code if "{" in bare else "")
    if named := re.fullmatch(r"typedef (.*?\(\*(\w+)\).*|[^{]*?(\w+));", bare):
        return Declaration("type", named[2] or named[3], named[1])
    return Declaration("", listing=code)


def prose_of(comment: str) -> str:
    lines = [re.sub(r"^\s*\*(?: |$)", "", line) for line in comment[2:-2].splitlines()]
    return "\n".join(lines).strip()


def groups_of(text: str, known: dict[str, Declaration]) -> list[Group]:
    """Adds what the header declares to `known`. A name that is already there is left out."""
    groups = [Group()]
    for piece in pieces(text):
        if piece.startswith("/*"):
            groups.append(Group("" if "NOLINT" in piece else prose_of(piece)))
            if groups[-1].comment.startswith("----"):
                groups.append(Group())
        elif not piece:
            groups.append(Group())
        elif found := declaration_of(piece):
            if found.name in PRIVATE:
                groups[-1].comment = ""
            elif found.name in known:  # under another condition, so its value is not a constant
                known[found.name].listing = ""
            else:
                groups[-1].declarations.append(found)
                known |= {found.name: found} if found.name else {}
    return [group for group in groups if group.comment or group.declarations]


def marked_up(prose: str, known: dict[str, Declaration]) -> str:
    """A comment as reStructuredText, in which the names of declarations and pages are links."""

    def mark(match: re.Match[str]) -> str:
        word = match[0].strip("`")
        if word in known:
            return rf"\ :c:data:`{word}`\ "
        if word.startswith("docs/"):
            return f":doc:`/{word.removeprefix('docs/').removesuffix('.md')}`"
        return rf"\ ``{word}``\ " if len(match[0]) > 1 else "\\" + word

    words = r"`[^`]+`|docs/[\w-]+\.md|\b(?:atx|ATX)_\w+|[*_|\\]"
    paragraphs = (" ".join(paragraph.split()) for paragraph in prose.split("\n\n"))
    return "\n\n".join(re.sub(words, mark, each).removesuffix("\\ ") for each in paragraphs)


def section(comment: str, known: dict[str, Declaration]) -> str:
    """A short heading is the title. A long one is split after its first phrase."""
    heading, _, rest = comment.removeprefix("----").partition("----")
    heading = " ".join(heading.split())
    title = re.split(r"[:.]|, (?:which|for|per|with)\b", heading)[0]
    text = "" if title == heading else heading.removesuffix(".") + ". "
    return f"{title}\n{'-' * len(title)}\n\n{marked_up(text + rest.strip(), known)}\n"


def entry(group: Group, known: dict[str, Declaration]) -> str:
    """Neighbours of one kind share a directive. The comment goes with the first of them."""
    runs: list[list[Declaration]] = []
    for each in group.declarations:
        if runs and each.kind in ("", runs[-1][0].kind):
            runs[-1].append(each)
        else:
            runs.append([each])
    parts, comment = [], marked_up(group.comment, known)
    for run in runs:
        listing = "\n".join(each.listing for each in run if each.listing)
        code = f".. code-block:: c\n\n{textwrap.indent(listing, '   ')}" if listing else ""
        body, comment = f"{comment}\n\n{code}", ""
        if run[0].kind:
            signatures = "\n   ".join(each.signature for each in run if each.kind)
            body = f".. c:{run[0].kind}:: {signatures}\n\n{textwrap.indent(body, '   ')}"
        parts.append(body)
    return "\n\n".join([*parts, comment]) + "\n"


def pages(root: Path) -> dict[str, str]:
    known: dict[str, Declaration] = {}
    headers = sorted(root.glob("include/anytex/*.h"))
    parsed = {header: groups_of(header.read_text(), known) for header in headers}
    made = {}
    for header, groups in parsed.items():
        title = f"anytex/{header.name}"
        parts = [
            section(group.comment, known)
            if group.comment.startswith("----")
            else entry(group, known)
            for group in groups
        ]
        made[f"c/{header.stem}.rst"] = "\n".join([f"{title}\n{'=' * len(title)}\n", *parts])
    return made
