/** Where a secret stands in a text, in UTF-16 units; `end` is exclusive. */
export interface Finding {
  readonly start: number;
  readonly end: number;
  /** What sort of secret it is. It stays in the secret's place. */
  readonly label: string;
}
