# OpenCV, which needs an older Python: micromamba create -p DIR -f environment-opencv.yml
channels: [conda-forge]
dependencies: [python=3.12, py-opencv=*=headless*]
