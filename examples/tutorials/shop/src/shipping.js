const HEAVY_GRAMS = 2000;

export function weight(cart) {
  return cart.lines.reduce((sum, line) => sum + line.product.grams * line.quantity, 0);
}

export function shippingCost(cart) {
  return weight(cart) > HEAVY_GRAMS ? 990 : 490;
}
