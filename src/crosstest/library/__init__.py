"""The judge for a researcher's own code, with no study, folder or Snakemake. See docs/library.md."""
