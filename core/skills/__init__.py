"""Creates, validates, distils, installs and packs skills."""
