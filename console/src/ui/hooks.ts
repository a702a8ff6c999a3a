import { useEffect, useState } from 'react';
import { useSearchParams } from 'wouter';

/** Like `useState`, but kept in the URL's query. The fallback is left out of it. */
export function useParam<Value extends string = string>(name: string, fallback: NoInfer<Value>) {
  const [params, setParams] = useSearchParams();
  function set(value: Value) {
    const next = new URLSearchParams(location.search);
    if (value === fallback) next.delete(name);
    else next.set(name, value);
    setParams(next, { replace: true });
  }
  return [(params.get(name) ?? fallback) as Value, set] as const;
}

/** The value, once it has stopped changing. */
export function useDebounced<Value>(value: Value, delayMs = 150): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(() => value), delayMs);
    return () => clearTimeout(timer);
  }, [value, delayMs]);
  return settled;
}
