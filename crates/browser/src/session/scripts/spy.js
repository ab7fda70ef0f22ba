// Observes calls to the browser's APIs without changing what they do.

/** The object that holds the members of a global class or namespace. It is empty if this browser lacks the name. */
export function membersOf(/** @type {string} */ owner) {
  const named = Reflect.get(globalThis, owner);
  return named?.prototype ?? named ?? {};
}

/**
 * Calls `after` with the result of each use of some methods or getters. Those that the browser lacks are skipped.
 * @type {(holder: object, names: string, after: (result: any, self: any, args: any[]) => unknown) => void}
 */
export function spy(holder, names, after) {
  for (const name of names.split(/\s+/)) {
    const descriptor = Object.getOwnPropertyDescriptor(holder, name);
    const original = descriptor?.get ?? descriptor?.value;
    if (typeof original !== "function") continue;
    const spied = new Proxy(original, {
      apply(target, self, args) {
        const result = Reflect.apply(target, self, args);
        after(result, self, args);
        return result;
      },
    });
    Object.defineProperty(holder, name, descriptor?.get ? { get: spied } : { value: spied });
  }
}

/**
 * Routes `new` of a global class through `make`, which gets the real constructor as `create`.
 * @type {(name: string, make: (create: (args: any[]) => any, args: any[]) => any) => void}
 */
export function spyOnNew(name, make) {
  const original = Reflect.get(globalThis, name);
  /** @type {ProxyHandler<any>} */
  const handler = { construct: (target, args, derived) => make((args) => Reflect.construct(target, args, derived), args) };
  if (original) Reflect.set(globalThis, name, new Proxy(original, handler));
}
