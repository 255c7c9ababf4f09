/**
 * As a `WeakMap`, for keys that last only one search. The value is a hidden property of its key. V8 frees a `WeakMap`'s
 * value that leads back to its key only in a full collection, so much of each search's state would grow old in the heap.
 */
export class Attached<Key extends object, Value> {
  private readonly property: PropertyKey = Symbol();

  get(key: Key): Value | undefined {
    return Reflect.get<object, PropertyKey>(key, this.property);
  }

  set(key: Key, value: Value): void {
    Object.defineProperty(key, this.property, { value, writable: true });
  }
}
