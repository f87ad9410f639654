import typescript from "typescript-eslint";

const markup = "Users' text must stay text: build elements with `element` from dom.ts.";

export default typescript.config(typescript.configs.recommendedTypeChecked, {
  languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: new URL(".", import.meta.url).pathname } },
  rules: {
    "no-restricted-properties": [
      "error",
      ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: markup })),
    ],
  },
});
