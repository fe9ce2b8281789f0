"""Writes a simulated Inspect log of about the given size: inspect_log.py PATH BYTES FIRST_WORDS."""

import itertools
import os
import random
import re
import sys
import tempfile

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSample, read_eval_log, write_eval_log
from inspect_ai.model import ChatMessage, ContentReasoning, ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import Tool, tool

TURNS = 10
TRIAL = 10

rng = random.Random(1)
vocabulary = ["".join(rng.choices("abcdefghiklmnoprstuw", k=rng.randint(2, 9))) for _ in range(20_000)]
zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
serial = itertools.count()


def blank(words: int) -> str:
    """Stands for text that each copy of the sample draws afresh."""
    return f"BLANK{next(serial)}x{words}"


@tool
def read_page() -> Tool:
    async def execute() -> str:
        """Read the next page."""
        return blank(1200)

    return execute


def reply(messages: list[ChatMessage], *_: object) -> ModelOutput:
    if len(messages) < 2 * TURNS:
        output = ModelOutput.for_tool_call("model", "read_page", {})
        output.message.content = [ContentReasoning(reasoning=blank(150))]
    else:
        output = ModelOutput.from_content("model", blank(50))
    output.usage = ModelUsage(input_tokens=1000, output_tokens=200, total_tokens=1200)
    return output


def copy(template: str, index: int, first_words: str) -> EvalSample:
    texts = {
        name: " ".join(rng.choices(vocabulary, cum_weights=zipf, k=int(words)))
        for name, words in sorted(set(re.findall(r"(BLANK\d+x(\d+))", template)))
    }
    filled = re.sub(r"BLANK\d+x\d+", lambda found: texts[found[0]], template)
    sample = EvalSample.model_validate_json(filled.replace("FIRST_WORDS", first_words))
    sample.id, sample.uuid = f"s{index:05}", f"simulated-{index}"
    return sample


def main(path: str, size: int, first_words: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        task = Task(
            name="pages",
            dataset=[Sample(id="s00000", input="Sum up the pages.", target="done")],
            solver=[use_tools(read_page()), generate()],
            scorer=includes(),
        )
        [ran] = eval(task, model=get_model("mockllm/model", custom_outputs=reply), log_dir=folder, display="none")
        log = read_eval_log(ran.location, resolve_attachments=True)
    assert log.status == "success" and log.samples and log.results, log.error
    # The first reasoning is in no list or preview of samples, so only a transcript can show it.
    template = log.samples[0].model_dump_json().replace("BLANK0x", "FIRST_WORDS BLANK0x")

    count = TRIAL
    for _ in range(2):
        log.samples = [copy(template, index, first_words) for index in range(count)]
        log.eval.dataset.sample_ids = [sample.id for sample in log.samples]
        log.eval.dataset.samples = log.results.total_samples = log.results.completed_samples = count
        if os.path.exists(path):
            os.remove(path)
        write_eval_log(log, path)
        count = round(count * size / os.path.getsize(path))


main(sys.argv[1], int(sys.argv[2]), sys.argv[3])
