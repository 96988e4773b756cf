paths:
  schemas:
