"""The theorems that prove kernels valid: one family a file, each stated once with its side conditions."""
