root: true
extends: eslint:recommended
env: {browser: true, es2022: true}
parserOptions: {sourceType: module}
rules:
  eqeqeq: error
  prefer-const: error
  no-shadow: error
  semi: error
  quotes: [error, double, {avoidEscape: true}]
