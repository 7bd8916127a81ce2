repo:
  namespace: anympi
