/** A case record from document ids, or from whole gold items and hits where a test needs ranges or grades. */
export const caseRecord = (expected, observed, fields = {}) => ({
  suite: "suite",
  backend: "backend",
  caseId: "case",
  tags: [],
  expected: expected.map((gold) => (typeof gold === "string" ? { documentId: gold } : gold)),
  expectedSessions: [],
  observed: observed.map((hit) => ({ score: 1, ...(typeof hit === "string" ? { documentId: hit } : hit) })),
  latencyMs: 1.5,
  error: null,
  query: null,
  ...fields,
});
