// Gives a page the local storage and the databases of a storage state, in Playwright's format.

/**
 * @typedef {{name: string, keyPath?: string, keyPathArray?: string[]}} Keyed
 * @typedef {{key?: IDBValidKey, keyEncoded?: unknown, value?: unknown, valueEncoded?: unknown}} StoredRecord
 * @typedef {Keyed & {autoIncrement: boolean, indexes: (Keyed & IDBIndexParameters)[], records: StoredRecord[]}} Store
 * @typedef {{name: string, version: number, stores: Store[]}} Database
 * @typedef {{origin: string, localStorage: {name: string, value: string}[], indexedDB: Database[]}} Origin
 */

/** A value that JSON cannot hold, from the tagged form in which it was saved. @type {(saved: any) => any} */
function decodeValue(saved) {
  if (typeof saved !== "object" || saved === null) return saved;
  const bytes = (/** @type {string} */ base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)).buffer;
  const arrays = { i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array, ui32: Uint32Array };
  if ("v" in saved) return saved.v === "null" ? null : saved.v === "undefined" ? undefined : Number(saved.v);
  if ("d" in saved) return new Date(saved.d);
  if ("bi" in saved) return BigInt(saved.bi);
  if ("r" in saved) return new RegExp(saved.r.p, saved.r.f);
  if ("ab" in saved) return bytes(saved.ab.b);
  if ("ta" in saved) return new (Reflect.get({ ...arrays, f32: Float32Array, f64: Float64Array }, saved.ta.k) ?? Uint8Array)(bytes(saved.ta.b));
  if ("a" in saved) return saved.a.map(decodeValue);
  return Object.fromEntries((saved.o ?? []).map((/** @type {{k: string, v: unknown}} */ { k, v }) => [k, decodeValue(v)]));
}

/** The page's own request to open the database waits behind this one. */
function createDatabase(/** @type {Database} */ { name, version, stores }) {
  const request = indexedDB.open(name, version);
  request.onsuccess = () => request.result.close();
  request.onupgradeneeded = () => {
    for (const { name, keyPath, keyPathArray, autoIncrement, indexes, records } of stores) {
      const store = request.result.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
      for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
      for (const record of records) store.add(record.value ?? decodeValue(record.valueEncoded), record.key ?? decodeValue(record.keyEncoded));
    }
  };
}

/** Fills this origin's storage. It is done once in a tab, so the page's own changes last. @param {Origin[]} origins */
export function fillStorage(origins) {
  const MARK = "fidelis-storage-state";
  const own = origins.filter(({ origin }) => URL.parse(origin)?.origin === window.origin);
  if (!own.length || sessionStorage.getItem(MARK) !== null) return;
  sessionStorage.setItem(MARK, "");
  for (const { name, value } of own.flatMap((origin) => origin.localStorage)) localStorage.setItem(name, value);
  own.flatMap((origin) => origin.indexedDB).forEach(createDatabase);
}
