printWidth: 100
