// A table that is being edited, with its history. A row is { cells, rivals }, and never changes.

const EMPTY = { cells: {}, rivals: {} };

export const asRows = (plainRows) => plainRows.map((cells) => ({ cells, rivals: {} }));

export function sameRows(a, b) {
  const same = (x, y) =>
    Object.keys(x).length === Object.keys(y).length && Object.keys(x).every((key) => x[key] === y[key]);
  const sameRow = (row, n) => same(row.cells, b[n].cells) && same(row.rivals, b[n].rivals);
  return a === b || (a.length === b.length && a.every(sameRow));
}

/** For each row of cells in `rows`, the number of the one in `earlier` that it was, or else -1. */
export function origins(earlier, rows) {
  const filled = (cells) => Object.entries(cells).filter(([, text]) => text);
  const [before, now] = [earlier.map(filled), rows.map(filled)];
  const [found, taken] = [rows.map(() => -1), new Set()];
  // Most rows are as they were, and need not be held against all others.
  const untouched = Map.groupBy(before.keys(), (was) => JSON.stringify(before[was]));
  now.forEach((cells, row) => {
    const same = untouched.get(JSON.stringify(cells));
    if (same?.length === 1 && !taken.has(same[0])) taken.add((found[row] = same[0]));
  });
  const free = [...before.keys()].filter((was) => !taken.has(was));
  const pairs = now.flatMap((cells, row) =>
    (found[row] < 0 ? free : []).map((was) => {
      const same = cells.filter(([name, text]) => text === earlier[was][name]).length;
      return { row, was, likeness: same / Math.max(cells.length, before[was].length, 1) };
    }),
  );
  const distance = ({ row, was }) => Math.abs(row - was);
  pairs.sort((a, b) => b.likeness - a.likeness || distance(a) - distance(b));
  for (const { row, was, likeness } of pairs) {
    if (found[row] >= 0 || taken.has(was) || (!likeness && row !== was)) continue;
    found[row] = was;
    taken.add(was);
  }
  return found;
}

export class Sheet {
  /** Called after each change, with the cell at which it was made if it is undone or redone. */
  onChange = () => {};
  /** Called when rows come from elsewhere, with the cells that they replace. */
  onAdopt = () => {};
  #past = [];
  #future = [];

  constructor(rows) {
    this.rows = rows;
  }

  get cells() {
    return this.rows.map((row) => row.cells);
  }

  text(row, column) {
    return this.rows[row]?.cells[column] ?? "";
  }

  /** Each change is [row, column, text]. Rows are added as needed, and a clash there is settled. */
  write(changes, at) {
    const rows = [...this.rows];
    for (const [row, column, written] of changes) {
      const text = written.replace(/\s+/g, " ").trim();
      if (!text && row >= rows.length) continue;
      while (rows.length <= row) rows.push(EMPTY);
      const [cells, rivals] = [{ ...rows[row].cells, [column]: text }, { ...rows[row].rivals }];
      if (!text) delete cells[column];
      delete rivals[column];
      rows[row] = { cells, rivals };
    }
    this.replace(rows, at);
  }

  insert(before, rows, at) {
    this.replace(this.rows.toSpliced(before, 0, ...rows), at);
  }

  remove(first, last, at) {
    this.replace(this.rows.toSpliced(first, last - first + 1), at);
  }

  replace(rows, at) {
    if (sameRows(rows, this.rows)) return;
    this.#past.push({ rows: this.rows, at });
    this.#future = [];
    this.rows = rows;
    this.onChange();
  }

  /** Takes rows that changed elsewhere. The history goes, as undoing would drop those changes. */
  adopt(rows) {
    const earlier = this.cells;
    [this.rows, this.#past, this.#future] = [rows, [], []];
    this.onAdopt(earlier);
  }

  undo() {
    return this.#travel(this.#past, this.#future);
  }

  redo() {
    return this.#travel(this.#future, this.#past);
  }

  #travel(from, to) {
    const step = from.pop();
    if (!step) return false;
    to.push({ rows: this.rows, at: step.at });
    this.rows = step.rows;
    this.onChange(step.at);
    return true;
  }
}
