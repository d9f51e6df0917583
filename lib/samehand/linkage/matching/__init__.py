"""A new account's few posts against every earlier account, as plain array code.

Every text measure is linear in the new account's counts. So an earlier account is one small weight for each feature,
and a check reads only the weights of the features that the new account has.
"""
