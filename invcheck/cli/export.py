"""`invcheck export`: a model in another notation."""

import argparse
import sys
from pathlib import Path

from invcheck.cli.shared import UsageError, add_bind, add_output, sound_model, write
from invcheck.notations.files import TEXT_READERS
from invcheck.notations.writing.export import NOTATIONS, export
lazy from invcheck.cli.export_cpn import cpn_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files and folders")
    parser.add_argument(
        "--to", required=True, choices=(*NOTATIONS, "cpn"), help="the notation to write"
    )
    parser.add_argument(
        "--system", metavar="NAME", help="for cpn: the system, if there are several"
    )
    add_bind(parser)
    add_output(parser)


def run(args: argparse.Namespace) -> int:
    if args.system and args.to != "cpn":
        raise UsageError("--system goes with --to cpn")
    model = sound_model(args.paths, dict(args.bind))
    if args.to == "cpn":
        write(cpn_text(model, args), args.output, model)
        return 0
    if not (model.machines or model.scenarios):
        raise UsageError("found no machine or scenario to export")
    text, remarks = export(model, args.to)
    reader = args.output and TEXT_READERS.get(args.output.suffix.lower())
    fenced = text.startswith("```")
    if reader == "markdown" and not fenced and args.to != "inv":
        text = f"```{args.to}\n{text}```\n"
    elif reader == "mermaid.reader" and fenced:
        remarks += ("a Mermaid file holds one diagram, so these are fenced: name the file `.md`",)
    write(text, args.output, model)
    for remark in remarks:
        print(f"note: {remark}", file=sys.stderr)
    return 0
