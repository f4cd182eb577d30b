const js = require("@eslint/js");
const css = require("@eslint/css").default;

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write"];

module.exports = [
  {
    files: ["**/*.js"],
    rules: {
      ...js.configs.recommended.rules,
      "no-undef": "off", // tsc knows the browser's globals
      eqeqeq: "error",
      "no-eval": "error",
      "no-shadow": "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...markupSinks.map((property) => ({ property, message: "Key names must stay text." }))],
    },
  },
  {
    files: ["fixtures/**/*.cjs"],
    languageOptions: { globals: { process: "readonly" } },
    rules: js.configs.recommended.rules,
  },
  {
    files: ["**/*.css"],
    language: "css/css",
    plugins: { css },
    rules: {
      "css/no-empty-blocks": "error",
      "css/no-invalid-at-rules": "error",
      "css/no-invalid-properties": ["error", { allowUnknownVariables: true }], // the page adds some
    },
  },
];
