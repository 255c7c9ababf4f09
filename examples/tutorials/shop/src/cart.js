import { discountFor } from "./coupons.js";
import { shippingCost } from "./shipping.js";

export function addItem(cart, product, quantity) {
  const line = cart.lines.find((one) => one.product.id === product.id);
  if (line) line.quantity += quantity;
  else cart.lines.push({ product, quantity });
}

export function subtotal(cart) {
  return cart.lines.reduce((sum, line) => sum + line.product.cents * line.quantity, 0);
}

export function total(cart) {
  const gross = subtotal(cart) + shippingCost(cart);
  return gross - discountFor(cart.coupon, gross);
}
