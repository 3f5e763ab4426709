"""The retrieval baseline: whole files, found from the issue alone."""

from collections.abc import Iterator

from curation.slicing.bm25 import Index
from grading.core.task import Language, SourceFile
from grading.languages.file_roles import Role, role_of
from grading.languages.registry import PROFILES, family_of
from grading.languages.suffixes import suffix_of
from grading.workspace.git.tree import Tree

# Without an end to the list, spare room would fill with tiny files that barely match.
CANDIDATES = 20


def retrieve(tree: Tree, language: Language, issue: str, characters: int) -> list[SourceFile]:
    """The best matches first. A file that does not fit in what is left of `characters` is passed over."""
    files = list(_code(tree, language))
    scores = Index([f"{file.path}\n{file.content}" for file in files]).scores(issue)
    chosen = []
    for _, file in sorted(zip(scores, files, strict=True), key=lambda pair: -pair[0])[:CANDIDATES]:
        if len(file.content) <= characters:
            chosen.append(file)
            characters -= len(file.content)
    return chosen


def _code(tree: Tree, language: Language) -> Iterator[SourceFile]:
    suffixes = {suffix for each in family_of(language) for suffix in PROFILES[each].suffixes}
    for path in tree.paths():
        if suffix_of(path) in suffixes and not tree.is_link(path):
            text = tree.text(path)
            if text and "\0" not in text and role_of(path, text) is Role.CODE:
                yield SourceFile(path, text)
