/**
 * Recognises, faster than a schema can, the documents that it would accept unchanged and that most are. What is
 * not recognised goes to the schema, so this need be neither complete nor able to say what is wrong.
 */
import { type Document, type DocumentFields, isObject } from "./document.js";
import { LATEST_DATE } from "./time.js";

const isName = (value: unknown): boolean => typeof value === "string" && value !== "";

const isSource = (value: unknown): boolean => typeof value === "string" || isObject(value);

const isUsualField = (name: string, value: unknown): boolean => {
  switch (name) {
    case "id":
    case "project":
    case "session":
    case "kind":
    case "parentSession":
    case "role":
    case "author":
      return isName(value);
    case "createdAt":
      return typeof value === "number" && Number.isInteger(value) && Math.abs(value) <= LATEST_DATE;
    case "metadata":
      return isObject(value);
    case "sources":
      return Array.isArray(value) && value.findIndex((source) => !isSource(source)) < 0;
    default:
      return false;
  }
};

const REQUIRED = ["id", "project", "session", "kind", "createdAt"];

const hasUsualFields = (value: Readonly<Record<string, unknown>>, besides?: string): boolean => {
  const names = Object.keys(value);
  return (
    REQUIRED.every((name) => names.includes(name)) &&
    names.every((name) => name === besides || isUsualField(name, value[name]))
  );
};

export const areUsualFields = (value: unknown): value is DocumentFields => isObject(value) && hasUsualFields(value);

export const isUsualDocument = (value: unknown): value is Document =>
  isObject(value) && typeof value.text === "string" && hasUsualFields(value, "text");
