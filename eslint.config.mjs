import js from "@eslint/js";

// The page's files are plain scripts that share their top-level names; TypeScript checks that each is defined.
export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off",
      "no-unused-vars": ["error", {vars: "local"}],
      eqeqeq: "error",
      "prefer-const": ["error", {destructuring: "all"}],
    },
  },
  {files: ["**/*.js"], languageOptions: {sourceType: "script"}},
];
