"""The paper whose method this package implements."""

CITATION = r"""@inproceedings{yerukola-etal-2023-dont,
  title = {``Don't Take This Out of Context!'' On the Need for Contextual Models and Evaluations
           for Stylistic Rewriting},
  author = {Yerukola, Akhila and Zhou, Xuhui and Clark, Elizabeth and Sap, Maarten},
  booktitle = {Proceedings of the 2023 Conference on Empirical Methods in Natural Language
               Processing},
  year = {2023},
  url = {https://aclanthology.org/2023.emnlp-main.701},
}"""
