import { useEffect, useMemo } from 'preact/hooks';

/** Says that something has changed. However often it rings, a listener who was busy hears it once. */
export class Bell {
  #ringing = Promise.withResolvers<void>();

  ring(): void {
    this.#ringing.resolve();
    this.#ringing = Promise.withResolvers();
  }

  next(): Promise<void> {
    return this.#ringing.promise;
  }
}

export function useBell(): Bell {
  return useMemo(() => new Bell(), []);
}

/** Rings by the clock, for what the live feed does not announce. Null is never. */
export function useRinging(bell: Bell, everyMs: number | null): Bell {
  useEffect(() => {
    if (everyMs === null) return;
    const timer = setInterval(() => bell.ring(), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return bell;
}
