import sys

import psutil

from nerloom.jobs.worker import serve

if __name__ == "__main__":
    serve(psutil.Process(int(sys.argv[1])))
