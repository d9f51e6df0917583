near_enough = recall = None
