// Prints the JavaScript package's tables in the manual. With `--check`, it only checks the rival.

import { DiceRoll } from "@dice-roller/rpg-dice-roller";
import { compile, roll } from "dicevm";

/** Both packages read these in the same way. */
const WORKLOADS = [
  "1d20+5",
  "3d6",
  "4d6kh3",
  "2d20kh1+7",
  "8d6!",
  "10d10>=8",
  "4d6r<2kh3",
  "100d6",
  "20d6kh10",
  "5d10!kh3",
];

const ROUNDS = 9;
const MIN_MILLISECONDS = 20;

/** Rolls so many times. What it returns keeps the engine from skipping the work. */
type Rival = (count: number) => unknown;

/** dicevm first, and then rpg-dice-roller. */
type Rivals = [Rival, Rival];

function repeated(once: () => unknown): Rival {
  return (count) => {
    let result;
    for (let done = 0; done < count; done++) result = once();
    return result;
  };
}

/** rpg-dice-roller at its fastest: it parses once, and rolls that again. */
function parsedOnce(workload: string, read: (rolled: DiceRoll) => unknown): Rival {
  const parsed = new DiceRoll(workload);
  return repeated(() => {
    parsed.roll();
    return read(parsed);
  });
}

const TASKS: Record<string, (workload: string) => Rivals> = {
  "a total": (workload) => {
    const roller = compile(workload).roller();
    return [repeated(() => roller.total()), parsedOnce(workload, (rolled) => rolled.total)];
  },
  "a roll and its text": (workload) => {
    const roller = compile(workload).roller();
    return [repeated(() => roller.roll().outputs[0].text), parsedOnce(workload, (rolled) => rolled.output)];
  },
  "the same, from notation": (workload) => [
    repeated(() => roll(workload).outputs[0].text),
    repeated(() => new DiceRoll(workload).output),
  ],
  "a roll and its dice": (workload) => {
    const roller = compile(workload).roller();
    return [repeated(() => roller.roll().outputs[0].terms), parsedOnce(workload, (rolled) => rolled.rolls)];
  },
  "a simulated trial": (workload) => {
    const program = compile(workload);
    const counts = new Map<number, number>();
    const count = ({ total }: DiceRoll) => counts.set(total, (counts.get(total) ?? 0) + 1);
    return [(trials) => program.simulate(trials), parsedOnce(workload, count)];
  },
};

function milliseconds(rival: Rival, count: number): number {
  const start = performance.now();
  rival(count);
  return performance.now() - start;
}

/** The best time of each, in nanoseconds a roll. They take turns, so that drift touches them both. */
function bestTimes(rivals: Rivals): [number, number] {
  const timings = rivals.map((rival) => {
    let count = 100;
    while (milliseconds(rival, count) < MIN_MILLISECONDS) count *= 2;
    return { rival, count, best: Infinity };
  });
  for (let round = 0; round < ROUNDS; round++) {
    for (const timing of timings) {
      timing.best = Math.min(timing.best, (1e6 * milliseconds(timing.rival, timing.count)) / timing.count);
    }
  }
  return timings.map(({ best }) => best) as [number, number];
}

function printTable(): void {
  const printRow = (name: string, cells: string[]) => {
    console.log(`| ${[name, ...cells].join(" | ")} |`);
  };
  const figure = (value: number) => Number(value.toPrecision(3)).toLocaleString("en");
  const columns = Object.values(TASKS).map((task) => ({ task, ratios: [] as number[] }));
  printRow("ns in dicevm, and the ratio", Object.keys(TASKS));
  console.log(`|---|${"--:|".repeat(columns.length)}`);
  for (const workload of WORKLOADS) {
    const cells = columns.map(({ task, ratios }) => {
      const [ours, theirs] = bestTimes(task(workload));
      ratios.push(theirs / ours);
      return `${figure(ours)} (${figure(theirs / ours)}x)`;
    });
    printRow(`\`${workload}\``, cells);
  }
  const printRatios = (name: string, combine: (ratios: number[]) => number) => {
    printRow(
      name,
      columns.map(({ ratios }) => `${figure(combine(ratios))}x`),
    );
  };
  printRatios("geometric mean", (ratios) => ratios.reduce((a, b) => a * b) ** (1 / ratios.length));
  printRatios("lowest", (ratios) => Math.min(...ratios));
}

/** A rival that rolled something else would make its ratio meaningless. Six errors are 2 in a billion. */
function checkRival(workload: string): void {
  const count = 2000;
  const { mean, variance } = compile(workload).odds().outputs[0];
  const totals = Array.from({ length: count }, () => new DiceRoll(workload).total);
  const error = totals.reduce((a, b) => a + b) / count - Number(mean);
  if (Math.abs(error) > 6 * Math.sqrt(Number(variance) / count)) {
    throw new Error(`rpg-dice-roller does not roll ${workload}: its mean is off by ${error.toFixed(3)}`);
  }
}

WORKLOADS.forEach(checkRival);
if (!process.argv.includes("--check")) printTable();
