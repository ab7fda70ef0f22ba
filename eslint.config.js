import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "fidelis-out/", ".fidelis/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["**/*.jsx"], languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } } },
  { files: ["benches/**", "tests/agents/**"], languageOptions: { globals: globals.node } },
];
