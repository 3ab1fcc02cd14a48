import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../shared/parts";

export type Column<Row> = [title: string, cell: (row: Row) => ComponentChildren];

/** The first column names the row, and the others hold figures. */
export function Table<Row>(props: {
  title: string;
  rows: Row[];
  columns: Column<Row>[];
  /** How many rows are shown at first. */
  most?: number;
}): JSX.Element | null {
  const { rows, columns } = props;
  const [limit, setLimit] = useState(props.most ?? 100);
  if (rows.length === 0) return null;
  return (
    <section class="stack">
      <table>
        <caption>{props.title}</caption>
        <thead>
          <tr>
            {columns.map(([title]) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, limit).map((row, i) => (
            <tr key={i}>
              {columns.map(([title, cell]) => (
                <td key={title}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > limit && (
        <Button onClick={() => setLimit(limit * 10)}>Show more of {rows.length}</Button>
      )}
    </section>
  );
}
