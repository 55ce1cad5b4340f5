import sqlite3

import pytest

from albilich.errors import AlbilichError
from albilich.literature.documents import text_document
from albilich.literature.library import Library
from albilich.store.migrations import migrate

FILLER = "This paragraph only takes up room on the page.\n\n" * 150
THEOREM = "Theorem 3.2. Every Möbius sprocket is a\ufb03ne."
LONG = text_document("long.md", f"# Sprockets\n{FILLER}{THEOREM}\n\n{FILLER}")


@pytest.fixture
def connection():
    connection = sqlite3.connect(":memory:", isolation_level=None)
    migrate(connection)
    yield connection
    connection.close()


@pytest.fixture
def library(connection):
    library = Library(connection)
    library.add(text_document("short.txt", "Theorem 2.3. A sprocket has 3 or 2 teeth."))
    library.add(LONG)
    return library


def held(connection):
    return connection.execute("SELECT id, pages FROM library_documents ORDER BY number").fetchall()


def test_a_text_is_held_once_and_an_id_never_changes_its_text(library, connection):
    assert library.add(text_document("copy.md", LONG.text)) == "long"
    assert [library.add(text_document("long.md", text)) for text in ("a", "b", "a")] == [
        "long-2",
        "long-3",
        "long-2",
    ]
    assert library.get("long") == LONG
    assert held(connection)[:3] == [("short", 1), ("long", 3), ("long-2", 1)]


def test_the_caller_owns_the_transaction(library, connection):
    connection.execute("BEGIN")
    library.add(text_document("new.txt", "gears"))
    connection.execute("ROLLBACK")
    assert len(held(connection)) == 2


def test_the_pages_make_up_the_text(library):
    pages = [library.read("long", number) for number in (1, 2, 3)]
    assert "".join(page.text for page in pages) == LONG.text
    assert all(len(page.text) <= 6000 and page.pages == 3 for page in pages)


def test_mistakes_are_named(library):
    with pytest.raises(AlbilichError, match=r"no document 'lnog'\. The nearest ids are: long"):
        library.read("lnog")
    for page in (0, 4):
        with pytest.raises(AlbilichError, match="its parts are 1 to 3"):
            library.read("long", page)
