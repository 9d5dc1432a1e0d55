import codecs
import time
from types import SimpleNamespace

import jsonschema
import pytest
import yaml

from slurm_releasable import bundled
from slurm_releasable.errors import InputError
from slurm_releasable.scenario import schema
from slurm_releasable.scenario.load import find_files, load_file, load_text
from slurm_releasable.scenario.references import needed_features

HEAD = """\
version: 1
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4
    PartitionName=low Nodes=ALL Default=YES
    Licenses=abaqus:10
steps:
  - sbatch: -J low -L abaqus:10
"""
NEXT_LINE = 9


def refusal(text):
    with pytest.raises(InputError) as caught:
        load_text(text, "story.yaml")
    assert caught.value.file == "story.yaml"
    return caught.value


@pytest.mark.parametrize(
    ("step", "lines_down", "cause"),
    [
        ("- sbach: -J x", 0, "did you mean `sbatch`?"),
        ("- sbatch: -J x\n    scirpt: solver", 1, "did you mean `script`?"),
        ("- expect: {low: runing}", 0, "did you mean `running`?"),
        ("- expect:\n      low: running\n      lwo: running", 2, "did you mean `low`?"),
        ("- expect:\n      evnets: running", 1, "did you mean `events`?"),
        ("- expect: {low: {lost_work: 0}}", 0, "did you mean `lost-work`?"),
        ("- expect: {events: [resume lwo]}", 0, "did you mean `low`?"),
        ("- expect: {low: running}\n    within: soon", 1, "must be a duration"),
        ("- expect: {used: {abaqus: many}}", 0, "must be an amount"),
        ("- expect: {log: {matches: '('}}", 0, "not a regular expression"),
        ("- expect: {}", 0, "is empty"),
        ("- sleep: 1\n    run: ls", 1, "are two steps"),
        ("- sleep: 1\n    sleep: 2", 1, "already given on line 9"),
        ("- sleep", 0, "a step is a key with a value"),
        ("- run: scancel <loww>", 0, "did you mean `low`?"),
        ("- run: ls\n    host: n3", 0, "no host `n3`"),
        ("- restart: slurmctl", 0, "did you mean `slurmctld`?"),
        ("- fail-over: kill", 0, "second SlurmctldHost"),
        ("- see: prompt", 0, "earlier `spawn`"),
        ("- sbatch: -J 'open", 0, "closing quotation"),
        ("- sbatch: -J log", 0, "rename the job"),
        ("- repeat: 2", 0, "needs the key `steps`"),
        ("- repeat: 2\n    steps:\n      - slep: 1", 2, "did you mean `sleep`?"),
        ("- edit: slurm.conf\n    replace: absent\n    with: x", 1, "does not contain"),
        ("- sleep: 1\n    when: {tokens: gres}", 1, "`variants` has no `tokens`"),
        ("- run: echo a: b", 0, "quote a value"),
    ],
)
def test_a_wrong_step_is_refused_with_its_line(step, lines_down, cause):
    error = refusal(f"{HEAD}  {step}\n")
    assert cause in error.cause
    assert error.line == NEXT_LINE + lines_down


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("version: 1", "version: 2", 1, "version 1"),
        ("cluster:", "clustre:", 2, "did you mean `cluster`?"),
        ("slurm.conf:", "slrum.conf:", 3, "did you mean `slurm.conf`?"),
        ("CPUs=4", "CPUs=four", 4, "not a whole number"),
        ("Licenses=abaqus:10", "Licenses abaqus", 6, "expected Key=value"),
        ("n[1-2]", "n[1-99]", 4, "limit of 32"),
        ("steps:", "steps:\n\t- sleep: 1", 8, "indent with spaces"),
    ],
)
def test_a_wrong_head_is_refused_with_its_line(old, new, line, cause):
    error = refusal(HEAD.replace(old, new))
    assert cause in error.cause
    assert error.line == line


@pytest.mark.parametrize(
    "text", ["", "# nothing\n", "- 1\n", "words\n", "\0\1", "a: 1\n---\nb: 2\n"]
)
def test_other_files_are_refused(text):
    assert refusal(text).line


def test_limits_are_met_quickly():
    bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
        f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 8)}]\n" for n in range(1, 12)
    )
    many = "variants:\n" + "".join(f"  v{n}: [a, b, c]\n" for n in range(20)) + HEAD
    began = time.process_time()
    for text in (bomb, "a: " + "[" * 5000, "a: &a [*a]", many, "variants: {x: [<x>]}\n" + HEAD):
        assert "limit" in refusal(text).cause
    assert time.process_time() - began < 20


@pytest.mark.parametrize("value", ["OFF", "1:30:00", "123_4", "24.10", "010", "no", "~", "null"])
def test_values_stay_the_text_that_was_typed(value):
    (scenario,) = load_text(f"{HEAD}  - run: env\n    env: {{VALUE: {value}}}\n")
    assert scenario.steps[1].keys["env"] == {"VALUE": value}


@pytest.mark.parametrize(
    "saved",
    [
        HEAD.replace("\n", "\r\n").encode(),
        codecs.BOM_UTF8 + HEAD.encode(),
        HEAD.encode("utf-16"),
        f"---\n\n{HEAD.rstrip()}".encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "story.yaml").write_bytes(saved)
    (scenario,), (clean,) = load_file(tmp_path / "story.yaml"), load_text(HEAD)
    assert scenario.spec == clean.spec
    assert [step.keys for step in scenario.steps] == [step.keys for step in clean.steps]


def test_variants_multiply_and_fill_in_their_values():
    variants = """\
variants:
  size: [1, 2]
  fault:
    restart: {restart: slurmctld}
    crash: [{kill: slurmctld}, {start: slurmctld}]
except: {size: 2, fault: restart}
"""
    steps = "  - <fault>\n  - sleep: <size>\n    when: {fault: crash}\n"
    found = {
        each.label: [str(step) for step in each.steps[1:]]
        for each in load_text(variants + HEAD + steps, "story.yaml")
    }
    assert found == {
        "story[1-restart]": ["restart: slurmctld"],
        "story[1-crash]": ["kill: slurmctld", "start: slurmctld", "sleep: 1"],
        "story[2-crash]": ["kill: slurmctld", "start: slurmctld", "sleep: 2"],
    }


def test_steps_show_what_a_back_end_must_have():
    (scenario,) = load_text(f"requires: mpi\n{HEAD}  - cut-off: n1\n")
    assert needed_features(scenario) == {"mpi", "cut-off"}


def test_an_emulated_back_end_gets_its_own_times():
    times = "times: {pause: {usual: 1, emulated: 5}}\nvariants: {wait: {long: <pause>m}}\n"
    (scenario,) = load_text(f"{times}{HEAD}  - sleep: <wait>\n")
    for is_emulated, pause in ((False, "1m"), (True, "5m")):
        backend = SimpleNamespace(is_emulated=is_emulated)
        chosen = scenario.with_cluster(select="stock").timed_for(backend)
        assert (chosen.steps[-1].value, chosen.spec.select) == (pause, "stock")
        assert chosen.label == "scenario[long]"


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ("{pause: {usual: 1}}", "emulated"),
        ("{pause: {usual: 1, emulated: long}}", "must be a duration"),
        ("{pause: {usual: 1, emulated: 2}}\nvariants: {pause: [3]}", "already a name in"),
    ],
)
def test_wrong_times_are_refused_on_any_back_end(times, cause):
    assert cause in refusal(f"times: {times}\n{HEAD}  - sleep: <pause>\n").cause


def test_the_published_schema_is_current():
    published = (bundled.root() / "scenarios" / "schema.json").read_text()
    assert published == schema.published(), "python -m slurm_releasable.scenario.schema prints it"


def test_an_editor_accepts_every_bundled_scenario_and_no_typo():
    editor = jsonschema.Draft202012Validator(yaml.safe_load(schema.published()))
    editor.check_schema(editor.schema)
    for path in find_files([bundled.root() / "scenarios"]):
        editor.validate(yaml.safe_load(path.read_text()))
    assert not editor.is_valid(yaml.safe_load(HEAD.replace("sbatch", "sbach")))
