/** The library that users import. */
export { type Archive, openArchive } from "../archive/archive.js";
export { AdmissionError, StoreError } from "../schemas/archive/errors.js";
export { LIMITS } from "../schemas/archive/limits.js";
export { Document, type DocumentInput } from "../schemas/document.js";
