import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "fidelis-out/", ".fidelis/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["**/*.jsx"], languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } } },
  { files: ["**/jest.test.cjs"], languageOptions: { globals: globals.jest } },
  { files: ["benches/**", "tests/agents/**", "packages/npm/**", "tests/packages/**", "tests/report/**"], languageOptions: { globals: globals.node } },
];
