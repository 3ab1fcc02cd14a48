import { signal } from "@preact/signals";

/** Answers that follow the pointer. One request is under way at a time, so that none queue up. */
export class Latest<Value> {
  private readonly answer = signal<{ key: string; value?: Value } | undefined>(undefined);
  private isAsking = false;

  /** The last answer so far. The caller is drawn again when the next arrives. */
  of(key: string, ask: () => Promise<Value>): Value | undefined {
    const answer = this.answer.value;
    if (answer?.key !== key && !this.isAsking) {
      this.isAsking = true;
      ask()
        .catch(() => undefined)
        .then((value) => {
          this.isAsking = false;
          this.answer.value = { key, value };
        });
    }
    return answer?.value;
  }
}
