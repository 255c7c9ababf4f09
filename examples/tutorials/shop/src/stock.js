export function available(stock, product) {
  return stock.get(product.id) ?? 0;
}

export function reserve(stock, product, quantity) {
  const left = available(stock, product) - quantity;
  if (left < 0) throw new Error(`${product.name} is sold out`);
  stock.set(product.id, left);
}
