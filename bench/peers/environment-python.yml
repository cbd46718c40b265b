# STUMPY, tslearn and kmedoids: micromamba create -p DIR -f environment-python.yml
channels: [conda-forge]
dependencies: [python=3.13, numpy, scipy, scikit-learn, stumpy, tslearn, kmedoids]
