// Vitest 5 asks for Node.js 22. This is all that it lacks in 20.
Map.groupBy ??= (items, keyOf) => [...items].reduce((groups, item) => groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]), new Map());
