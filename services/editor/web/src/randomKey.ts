/** `crypto.randomUUID` is missing from pages served over plain HTTP. */
export const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
