"""What rests on what. Pure, and without recursion, as a paper may be one long chain."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from albilich.errors import AlbilichError
from albilich.manuscript.records import Item, Manuscript


def _items_for(manuscript: Manuscript) -> dict[str, Item]:
    """The item that each key stands for."""
    items = {item.key: item for item in manuscript.items}
    return items | {each.key: items[each.owner] for each in manuscript.displays if each.owner in items}


def _proof_uses(item: Item) -> list[str]:
    return [key for proof in item.proofs for key in proof.uses]


def premises(manuscript: Manuscript) -> dict[str, list[str]]:
    """For each result, the results that its proofs use. A display stands for its owner."""
    results = {key: item.key for key, item in _items_for(manuscript).items() if item.kind == "result"}
    return {
        item.key: list(dict.fromkeys(results[key] for key in _proof_uses(item) if key in results))
        for item in manuscript.items
        if item.kind == "result"
    }


def _finished(edges: Mapping[str, Iterable[str]], root: str, seen: set[str]) -> list[str]:
    """What is newly reached from the root, in the order in which a depth-first search leaves it."""
    order, stack = [], [] if root in seen else [(root, iter(edges[root]))]
    seen.add(root)
    while stack:
        following = next((key for key in stack[-1][1] if key not in seen), None)
        if following is None:
            order.append(stack.pop()[0])
        else:
            seen.add(following)
            stack.append((following, iter(edges[following])))
    return order


def cycles(manuscript: Manuscript) -> list[list[str]]:
    """Each largest group of results that all rest on one another, in the paper's order."""
    edges = premises(manuscript)
    users: dict[str, list[str]] = {key: [] for key in edges}
    for key, used in edges.items():
        for premise in used:
            users[premise].append(key)
    seen: set[str] = set()
    order = [key for root in edges for key in _finished(edges, root, seen)]
    seen, place = set(), {key: index for index, key in enumerate(edges)}
    groups = [sorted(_finished(users, root, seen), key=place.__getitem__) for root in reversed(order)]
    return sorted((group for group in groups if len(group) > 1), key=lambda group: place[group[0]])


def needed(manuscript: Manuscript, key: str) -> set[str]:
    """This item, and every item that its statement and its proofs use at any depth."""
    items = _items_for(manuscript)
    if key not in items:
        near = get_close_matches(key, items)
        raise AlbilichError(
            f"The paper has no statement labelled {key}." + (f" Similar: {', '.join(near)}." if near else "")
        )
    edges = {
        # A remark asserts nothing, so what it mentions is not needed.
        item.key: [items[used].key for used in (*item.uses, *_proof_uses(item)) if used in items]
        if item.kind != "other" or item.key == key
        else []
        for item in manuscript.items
    }
    return set(_finished(edges, items[key].key, set()))
