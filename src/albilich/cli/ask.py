"""`albilich ask`: a conversation about a run."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from albilich.backends.base import Backend
from albilich.cli.options import MODELS, Config, json_option, options, outside_option, run_argument
from albilich.cli.output import say, say_json, spending
from albilich.engine.run import QUESTION_TOKENS, Run
from albilich.engine.steering import amount
from albilich.errors import AlbilichError
from albilich.kernel.events import Usage


def _used(usage: dict[str, Any]) -> str:
    return spending(Usage(usage["fresh"], usage["cached"], usage["output"], usage["cost"]))


def _lines(path: Path, turn: dict[str, Any]) -> Iterator[str]:
    if turn["state"] == "waiting":
        yield f"{turn['id']} waits for `albilich task next {path} --role guide --worker NAME`."
        yield f"`albilich ask {path}` then shows the answer."
    elif turn["state"] != "answered":
        yield f"No answer: {turn['failure'] or 'it is being written.'}"
    else:
        yield turn["answer"].strip() + "\n"
        yield from (f"  [@{link['id']}] ({link['status']}) {link['text']}" for link in turn["links"])
        yield f"Answered by {turn['by']}, and not reviewed."
    if turn["usage"]["tokens"]:
        yield f"It took {_used(turn['usage'])}."
    if proposal := turn["proposal"]:
        yield f"\nProposed: {proposal['action']} on {proposal['target']}: {proposal['text']}"
        given = f"Nothing has changed. To give it: albilich ask {path} --confirm {turn['id']}"
        yield "You have given this direction." if proposal["confirmed"] else given


def _show_all(run: Run, as_json: bool) -> None:
    turns = run.conversation()
    if as_json:
        say_json({"conversation": turns})
        return
    texts = ("\n".join([f"# {x['id']}: {x['question']}\n", *_lines(run.path, x)]) for x in turns)
    say("\n\n".join(texts) or "Nothing has been asked.")


def _confirm(run: Run, id: str, as_json: bool) -> None:
    done = run.confirm(id)
    if as_json:
        say_json(done)
    else:
        say(f"{done['id']}: {done['effect']}")


def terms(model: Backend, tokens: int, cost: float | None) -> list[tuple[str, str]]:
    dollars = min(filter(None, (model.dollars(tokens), cost)), default=None)
    price = f", or ${dollars:,.2f} at list prices" if dollars else ""
    limit = f"up to {tokens:,} tokens{price} for each question, apart from the run's budget"
    return [("Model", f"{model.name}. Pays: {model.account}"), ("Cost", limit)]


def _converse(run: Run, model: Backend, new: bool, cap: dict[str, Any]) -> None:
    while question := click.prompt("\nAsk (Enter ends)", "", show_default=False, err=True).strip():
        turn, new = run.ask(question, model, new=new, **cap), False
        say("\n".join(_lines(run.path, turn)))
        if turn["proposal"] and click.confirm("Give this direction now?", err=True):
            _confirm(run, turn["id"], as_json=False)


@click.command()
@run_argument
@click.argument("words", metavar="[QUESTION]", nargs=-1)
@click.option(
    "--new", is_flag=True, help="Start a new conversation. Otherwise this follows the last question."
)
@click.option("--confirm", metavar="ID", help="Give the direction that the answer to this question proposed.")
@click.option("--chat", is_flag=True, help="Ask one question after another at a prompt.")
@click.option("--max-tokens", "tokens", metavar="N", help=f"Limit for one question. [{QUESTION_TOKENS}]")
@click.option("--max-cost", "cost", metavar="N", help="Limit for one question, in US dollars.")
@outside_option
@options(*MODELS)
@json_option
def ask(
    path: Path,
    words: tuple[str, ...],
    new: bool,
    confirm: str | None,
    chat: bool,
    tokens: str | None,
    cost: str | None,
    outside: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Ask a model that can read RUN and change nothing. With no QUESTION, show what has been asked.

    Exits 1 if the model gave no answer.
    """
    config = Config(flags, path)
    if sum(map(bool, (words, confirm, chat))) > 1 or (chat and (outside or as_json)):
        raise AlbilichError(
            "Give one of a question, --confirm and --chat, which needs a model and prints no JSON."
        )
    cap: dict[str, Any] = {
        "max_tokens": amount(tokens) if tokens else QUESTION_TOKENS,
        "max_cost": amount(cost or "none"),
    }
    if not cap["max_tokens"]:
        raise AlbilichError("A question always has a limit in tokens.")
    with Run.open(path, machine=config.machine()) as run:
        if confirm:
            return _confirm(run, confirm, as_json)
        if not (words or chat):
            return _show_all(run, as_json)
        model = None
        if not outside:
            from albilich.cli.session import choose_backends

            config.values.pop("max_cost", None)  # the run's, which does not bind a question
            model = choose_backends(config, roles=["guide"])["guide"]
            for word, text in terms(model, int(cap["max_tokens"]), cap["max_cost"]):
                say(f"{word + ':':9}{text}", err=True)
            if chat:
                return _converse(run, model, new, cap)
        turn = run.ask(" ".join(words), model, new=new, tell=lambda news: say(news, err=True), **cap)
    if as_json:
        say_json(turn)
    else:
        say("\n".join(_lines(path, turn)))
    sys.exit(turn["state"] == "failed")
