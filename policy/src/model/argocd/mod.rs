//! Views of argocd objects.
