"""Compiling and rolling."""

import inspect

import numpy as np
import pytest

import dicevm
from common import ROOT, code


def test_a_total_has_the_type_of_its_output():
    roll = dicevm.roll('whole: 2d1; d1/2; d1 > 0; "hit"; 2#d1')
    totals = [output.total for output in roll.outputs]
    assert totals == [2, 0.5, True, "hit", [1, 1]]
    assert [type(total) for total in totals] == [int, float, bool, str, list]
    assert (roll.total, roll.outputs[0].name, roll.outputs[1].name) == (2, "whole", None)
    assert roll.text.splitlines() == [output.text for output in roll.outputs]


def test_a_fresh_seed_differs_and_repeats_its_roll():
    first, second = dicevm.roll("20d20"), dicevm.roll("20d20")
    assert first.faces != second.faces and first.seed < 2**53
    assert dicevm.roll("20d20", seed=first.seed) == first


def test_each_option_changes_the_program():
    def total(source, faces, **options):
        return dicevm.compile(source, **options).replay(faces).total

    assert total("3d6>4", [4, 5, 1], dialect="roll20") == 2
    assert total("2d6kh1!", [6, 6, 1], order="written") == 7
    assert total("d6r", [1, 1], max_reroll=1) == 1
    assert total("a: d6; b: d4", [6, 4], only=["b"]) == total("bb: d4", [4], only="bb") == 4
    assert total("d6 + @x", [1], inputs={"@x": np.int8(-3)}) == -2
    assert total("d6!", [6, 6], limits={"iterations": 1}) == 12


def test_inputs_hold_for_one_call():
    program = dicevm.compile("input @n = 1; (@n)d1")
    assert program.roll(inputs={"n": 2}).total == program.roller(inputs={"n": 2}).total() == 2
    assert program.sample(1, inputs={"n": 3})[0] == program.odds(inputs={"n": 3})[0].mean == 3
    assert program.simulate(1, inputs={"n": 4}).inputs == {"n": 4}
    assert program.inputs == {"n": 1} and program.roll().total == 1


def test_a_roll_that_is_remembered_still_follows_its_options():
    # The faces are 1, 2, 6 and 6, and in Roll20 `>` means "at least".
    assert dicevm.roll("4d6>2", seed=7, dialect="roll20").total == 3
    assert dicevm.roll("4d6>2", seed=7).total == 2
    with pytest.raises(dicevm.DiceError):
        dicevm.roll("4d6>2", limits={"dice": 3})


@pytest.mark.parametrize("call", [dicevm.roll, dicevm.roll, dicevm.compile])
def test_a_warning_names_the_line_of_the_call(call):
    with pytest.warns(dicevm.DiceWarning, match="`DC` is read as") as caught:
        call("1d20+5 >= DC")
    assert [warning.filename for warning in caught] == [__file__]
    assert caught[0].message.diagnostics[0]["severity"] == "warning"


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: dicevm.roll("d20 + @str"), "`inputs="),
        (lambda: dicevm.roll("100d6kh1", limits={"steps": 5}), "`limits="),
        (lambda: dicevm.compile("d6!").odds(exact=True), "`exact=True`"),
        (lambda: dicevm.compile("100000d100kh5000").odds(), "`Program.simulate`"),
        (lambda: dicevm.load(b"4d6"), "`Program.to_bytes`"),
    ],
)
def test_a_hint_speaks_of_python(call, advice):
    with pytest.raises(dicevm.DiceError) as raised:
        call()
    assert advice in str(raised.value) and advice in raised.value.diagnostics[0]["hint"]


def test_a_roller_goes_on_after_an_error():
    roller = dicevm.compile("1 / (d2 - 1)").roller(seed=1)
    outcomes = set()
    for _ in range(50):
        try:
            outcomes.add(roller.total())
        except dicevm.DiceError as error:
            outcomes.add(error.diagnostics[0]["code"])
    assert outcomes == {1, "division-by-zero"}


def test_a_replay_takes_exactly_its_faces():
    for faces in ([1], [1, 2, 3], [1, 7]):
        with pytest.raises(dicevm.DiceError) as raised:
            dicevm.compile("2d6").replay(faces)
        assert code(raised) == "bad-faces"


@pytest.mark.parametrize("version", [1, 2])
def test_each_version_of_a_compiled_file_loads(version):
    data = (ROOT / "vm" / "tests" / "fixtures" / f"v{version}.dicec").read_bytes()
    program = dicevm.load(bytearray(data))
    assert program.roll(seed=1).text == dicevm.load(program.to_bytes()).roll(seed=1).text
    with pytest.raises(dicevm.DiceError) as raised:
        dicevm.load(data[:-1])
    assert code(raised) == "bad-file"


def test_all_that_is_public_has_a_docstring():
    for name in dicevm.__all__:
        public = getattr(dicevm, name)
        members = [one for one in vars(public) if not one.startswith("_")]
        for member in [public, *(getattr(public, one) for one in members)]:
            assert inspect.getdoc(member), (name, member)
