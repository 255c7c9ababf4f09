/**
 * Decodes with a schema as Effect does, several times faster, because it does not find out why a value is refused.
 * A caller that needs the reason asks Effect afterwards. Structs, arrays, unions and refinements become plain
 * functions, and every rarer part of a schema is left to Effect's own parser.
 */
import { Either, Option, ParseResult, Predicate, Schema, SchemaAST } from "effect";

export const REFUSED = Symbol("refused");

type Decode<A = unknown> = (value: unknown) => A | typeof REFUSED;

const orRefused = Either.getOrElse(() => REFUSED);

const byEffect = (ast: SchemaAST.AST, options: SchemaAST.ParseOptions): Decode => {
  const decode = ParseResult.decodeUnknownEither(Schema.make(ast), options);
  return (value) => orRefused(decode(value));
};

const struct = ({ propertySignatures }: SchemaAST.TypeLiteral, options: SchemaAST.ParseOptions): Decode => {
  const fields = propertySignatures.map(({ name, isOptional, type }) => ({
    name,
    isOptional,
    decode: compile(type, options),
  }));
  const allowed = options.onExcessProperty === "error" ? new Set(fields.map(({ name }) => name)) : undefined;
  return (value) => {
    if (!Predicate.isRecord(value)) return REFUSED;
    if (allowed && !Reflect.ownKeys(value).every((name) => allowed.has(name))) return REFUSED;
    const decoded: Record<PropertyKey, unknown> = {};
    for (const { name, isOptional, decode } of fields) {
      if (isOptional && !Object.hasOwn(value, name)) continue;
      const member = decode(Reflect.get(value, name));
      if (member === REFUSED) return REFUSED;
      decoded[name] = member;
    }
    return decoded;
  };
};

/** With at most one type for the rest. */
const tuple = ({ elements, rest }: SchemaAST.TupleType, options: SchemaAST.ParseOptions): Decode => {
  const leading = elements.map(({ type }) => compile(type, options));
  const following = rest[0] && compile(rest[0].type, options);
  const required = elements.filter(({ isOptional }) => !isOptional).length;
  return (value) => {
    if (!Array.isArray(value) || value.length < required) return REFUSED;
    const decoded: Array<unknown> = [];
    for (let at = 0; at < value.length; at++) {
      const decode = at < leading.length ? leading[at] : following;
      const item = decode ? decode(value[at]) : REFUSED;
      if (item === REFUSED) return REFUSED;
      decoded.push(item);
    }
    return decoded;
  };
};

const union = ({ types }: SchemaAST.Union, options: SchemaAST.ParseOptions): Decode => {
  const members = types.map((type) => compile(type, options));
  return (value) => {
    for (const decode of members) {
      const decoded = decode(value);
      if (decoded !== REFUSED) return decoded;
    }
    return REFUSED;
  };
};

/** A struct with fields that are renamed, have defaults or may be null. */
const adjustedStruct = (
  ast: SchemaAST.Transformation,
  { propertySignatureTransformations: adjustments }: SchemaAST.TypeLiteralTransformation,
  options: SchemaAST.ParseOptions,
): Decode => {
  const [before, after] = [compile(ast.from, options), compile(ast.to, options)];
  return (value) => {
    const fields = before(value);
    if (!Predicate.isRecord(fields)) return REFUSED;
    for (const { from, to, decode } of adjustments) {
      const isPresent = Object.hasOwn(fields, from);
      const adjusted = decode(isPresent ? Option.some(Reflect.get(fields, from)) : Option.none());
      if (isPresent && (from !== to || Option.isNone(adjusted))) Reflect.deleteProperty(fields, from);
      if (Option.isSome(adjusted)) Reflect.set(fields, to, adjusted.value);
    }
    return after(fields);
  };
};

const hasOwnRules = ({ annotations }: SchemaAST.AST): boolean =>
  SchemaAST.ParseOptionsAnnotationId in annotations || SchemaAST.DecodingFallbackAnnotationId in annotations;

const compile = (ast: SchemaAST.AST, options: SchemaAST.ParseOptions): Decode => {
  if (hasOwnRules(ast)) return byEffect(ast, options);
  switch (ast._tag) {
    case "UnknownKeyword":
      return (value) => value;
    case "StringKeyword":
      return (value) => (typeof value === "string" ? value : REFUSED);
    case "NumberKeyword":
      return (value) => (typeof value === "number" ? value : REFUSED);
    case "Literal":
      return (value) => (value === ast.literal ? value : REFUSED);
    case "Refinement": {
      const from = compile(ast.from, options);
      return (value) => {
        const decoded = from(value);
        return decoded !== REFUSED && Option.isNone(ast.filter(decoded, options, ast)) ? decoded : REFUSED;
      };
    }
    case "Union":
      return union(ast, options);
    case "TupleType":
      return ast.rest.length <= 1 ? tuple(ast, options) : byEffect(ast, options);
    case "TypeLiteral":
      return ast.propertySignatures.length > 0 && ast.indexSignatures.length === 0
        ? struct(ast, options)
        : byEffect(ast, options);
    case "Transformation":
      return ast.transformation._tag === "TypeLiteralTransformation"
        ? adjustedStruct(ast, ast.transformation, options)
        : byEffect(ast, options);
    default:
      return byEffect(ast, options);
  }
};

/** With `strict`, an unknown field is refused. Otherwise it is left out. */
export const fastDecoder = <A, I>(schema: Schema.Schema<A, I>, strict: boolean = false): Decode<A> => {
  let decode: Decode | undefined;
  return (value) => {
    decode ??= compile(schema.ast, { onExcessProperty: strict ? "error" : "ignore" });
    return decode(value) as A | typeof REFUSED;
  };
};

/** As `Schema.decodeUnknownSync`. */
export const decoderOrThrow = <A, I>(schema: Schema.Schema<A, I>): ((value: unknown) => A) => {
  const decode = fastDecoder(schema);
  return (value) => {
    const decoded = decode(value);
    return decoded === REFUSED ? Schema.decodeUnknownSync(schema)(value) : decoded;
  };
};
