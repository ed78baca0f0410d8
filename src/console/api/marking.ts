import { useState } from 'preact/hooks';
import { type Failure, post } from './request.ts';

export interface Marking<Value> {
  readonly value: Value;
  readonly failure?: Failure;
  mark(value: Value): void;
}

/** A field that people set. It shows their choice at once, until the stored value changes or is refused. */
export function useMarking<Value>(path: string, field: string, stored: Value): Marking<Value> {
  const [choice, choose] = useState<{ value: Value; over: Value }>();
  const [failure, fail] = useState<Failure>();
  if (choice && choice.over !== stored) choose(undefined);

  function mark(value: Value): void {
    choose({ value, over: stored });
    fail(undefined);
    post(path, { [field]: value }).catch((refusal: Failure) => {
      choose(undefined);
      fail(refusal);
    });
  }

  return { value: choice ? choice.value : stored, failure, mark };
}
