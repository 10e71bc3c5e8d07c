import sys

from gensim_glove._cli import main

sys.exit(main())
