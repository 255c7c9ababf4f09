const PERCENT_OFF = new Map([
  ["WELCOME", 10],
  ["SPRING", 25],
]);

export function discountFor(coupon, cents) {
  return Math.round((cents * (PERCENT_OFF.get(coupon) ?? 0)) / 100);
}
